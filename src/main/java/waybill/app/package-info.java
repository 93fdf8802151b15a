/**
 * Puts Waybill together: it installs the components in Camel, checks the settings against the
 * loaded routes, and opens the database. Nothing else depends on how that is done.
 */
@NullMarked
package waybill.app;

import org.jspecify.annotations.NullMarked;
