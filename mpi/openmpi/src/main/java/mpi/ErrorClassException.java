package mpi;

/** A fault whose error class is known, on its way to the {@link Errors} of the call that met it. */
final class ErrorClassException extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int errorClass;

    ErrorClassException(int errorClass, String message) {
        super(message);
        this.errorClass = errorClass;
    }
}
