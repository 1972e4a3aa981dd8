package dev.holdfast.spring.autoconfigure;

import dev.holdfast.DeadlockException;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.spring.AlreadyDoneException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/**
 * Answers with fixed texts, because the exceptions' messages name locks, hosts and threads. Its order puts it ahead of
 * an application's catch-all advice, and behind Boot's own problem details.
 */
@RestControllerAdvice
@Order(1)
class ProblemDetailsAdvice {
    private static final Logger log = LoggerFactory.getLogger(ProblemDetailsAdvice.class);

    @ExceptionHandler({LockTimeoutException.class, DeadlockException.class})
    ProblemDetail busy(Exception thrown) throws Exception {
        keepChosenStatus(thrown);
        log.debug("Answering 409 for a busy lock", thrown);
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.CONFLICT, "Another operation is using this resource. Try again shortly.");
    }

    @ExceptionHandler(AlreadyDoneException.class)
    ProblemDetail duplicate(Exception thrown) throws Exception {
        keepChosenStatus(thrown);
        log.debug("Answering 409 for a duplicate", thrown);
        return ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, "This request has already been carried out.");
    }

    @ExceptionHandler(StoreUnavailableException.class)
    ProblemDetail unavailable(Exception thrown, StoreUnavailableException cause) throws Exception {
        keepChosenStatus(thrown);
        log.warn("Answering 503: {}", cause.getMessage());
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.SERVICE_UNAVAILABLE, "The service cannot take this request for now. Try again later.");
    }

    /** Spring also matches a handler by an exception's causes. Rethrowing leaves the exception to its own status. */
    private static void keepChosenStatus(Exception thrown) throws Exception {
        if (thrown instanceof ErrorResponse
                || AnnotatedElementUtils.hasAnnotation(thrown.getClass(), ResponseStatus.class)) {
            throw thrown;
        }
    }
}
