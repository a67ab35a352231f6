package io.jbtl.params;

/**
 * A parameter's value or a parameter file cannot be used. The message names the place, the cause and the fix. Any
 * thread may use it.
 */
public final class ParamException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    /** Makes the exception. */
    public ParamException(String message) {
        super(message);
    }

    /** Makes the exception, with its cause. */
    public ParamException(String message, Throwable cause) {
        super(message, cause);
    }
}
