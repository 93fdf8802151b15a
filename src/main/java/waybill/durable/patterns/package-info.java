/**
 * Owns the reading of loaded routes: Camel's model as a tree, how routes feed each other, and which
 * patterns are kept or refused. It changes no route.
 */
@NullMarked
package waybill.durable.patterns;

import org.jspecify.annotations.NullMarked;
