/** Reads CSV and XLSX files as people save them, by their headings, and writes them. */
@NullMarked
package waybill.data.table;

import org.jspecify.annotations.NullMarked;
