/**
 * Owns the small tools that every part needs: JSON, charsets, digests, random tokens, causes in one
 * line, back-off, background chores and HTTP refusals. It knows nothing of runs.
 */
@NullMarked
package waybill.base;

import org.jspecify.annotations.NullMarked;
