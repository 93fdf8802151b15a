/**
 * The language jq for routes: what its results mean in a condition, a mapping and a split. It keeps
 * jackson-jq's parser and most of its functions, and replaces the parts that round or guess.
 */
@NullMarked
package waybill.data.jq;

import org.jspecify.annotations.NullMarked;
