package io.jbtl.uct;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The C expression that a constant stands for. A test compiles it against the headers of each supported UCX. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
@interface C {
    String value();

    /** The minor version of the first UCX 1.x whose headers give this value. */
    int since() default 0;

    /** The minor version of the last UCX 1.x whose headers give this value. */
    int until() default Integer.MAX_VALUE;
}
