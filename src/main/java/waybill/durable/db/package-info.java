/**
 * Owns connections, the group commit, the two database engines and the migrations. It knows nothing
 * of Camel, and each feature keeps the SQL of its own tables.
 */
@NullMarked
package waybill.durable.db;

import org.jspecify.annotations.NullMarked;
