package io.jbtl.params;

/** A parameter's value or a parameter file cannot be used. The message names the place, the cause and the fix. */
public final class ParamException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    public ParamException(String message) {
        super(message);
    }

    public ParamException(String message, Throwable cause) {
        super(message, cause);
    }
}
