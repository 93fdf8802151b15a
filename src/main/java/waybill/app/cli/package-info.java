/**
 * Owns the command line: the program's entry, and the commands that check, rehearse and move an
 * installation. Without a command it runs the service.
 */
@NullMarked
package waybill.app.cli;

import org.jspecify.annotations.NullMarked;
