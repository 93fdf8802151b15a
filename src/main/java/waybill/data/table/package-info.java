/** Reads CSV and XLSX files as people save them, by their headings. */
@NullMarked
package waybill.data.table;

import org.jspecify.annotations.NullMarked;
