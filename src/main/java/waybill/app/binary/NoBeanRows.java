package waybill.app.binary;

import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import org.apache.camel.component.sql.DefaultRowMapperFactory;
import org.springframework.jdbc.core.RowMapper;

/**
 * Spring's mapping of rows to beans needs Kotlin, so start-up refuses {@code outputClass} on {@code
 * sql:}.
 */
@TargetClass(DefaultRowMapperFactory.class)
final class NoBeanRows {
  @Substitute
  @SuppressWarnings("DoNotCallSuggester") // only camel-sql calls it
  RowMapper<?> newBeanRowMapper(Class<?> type) {
    throw new UnsupportedOperationException(
        "The native binary cannot map rows to " + type.getName());
  }
}
