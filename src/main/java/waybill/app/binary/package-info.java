/** What GraalVM must be told to build the native binary. None of it runs on the JVM. */
@NullMarked
package waybill.app.binary;

import org.jspecify.annotations.NullMarked;
