/** XML as JSON, and JSON as XML. */
@NullMarked
package waybill.data.xml;

import org.jspecify.annotations.NullMarked;
