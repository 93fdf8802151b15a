package waybill.durable;

import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares a value that an endpoint sets for its route. The checks at start-up and the endpoint
 * reference follow from it.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Repeatable(Sets.All.class)
public @interface Sets {
  /** Where a route finds the value, and what it may do with it. */
  enum Kind {
    VARIABLE,
    /** A variable that no route may set. */
    RESERVED_VARIABLE,
    /** An exchange property, which no hand-off passes on. */
    PROPERTY,
    /** A property that a route may put into no log, title or cause. */
    SECRET_PROPERTY
  }

  String name();

  Kind kind() default Kind.VARIABLE;

  /** The actions that set it. With none, the endpoint does so wherever it applies. */
  String[] by() default {};

  String description();

  /** Lets an endpoint declare several. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE)
  @interface All {
    Sets[] value();
  }
}
