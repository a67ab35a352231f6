package io.jbtl.mpi.request;

import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.diagnosis.DiagnosisOptions;
import io.jbtl.mpi.internal.ListItem;
import io.jbtl.mpi.p2p.ReceiveRequest;
import io.jbtl.mpi.p2p.SendRequest;
import io.jbtl.mpi.progress.ProgressEngine;
import org.jspecify.annotations.Nullable;

/**
 * Reuses the requests of blocking calls, and those that the user has freed. It also holds the two requests that are
 * always done. Callers hold the progress lock.
 */
public final class RequestPool {
    private static final int MAX_SPARE = 1024;

    /** The request of every send that needs its buffer no more. */
    public final AbstractRequest sent;

    /** The request of every receive from {@link Team#PROC_NULL}. */
    public final AbstractRequest receivedNothing;

    private final ProgressEngine engine;
    private @Nullable ListItem spareSends;
    private @Nullable ListItem spareReceives;
    private int spare;

    public RequestPool(ProgressEngine engine) {
        this.engine = engine;
        sent = new FinishedRequest(engine, Team.ANY_SOURCE);
        receivedNothing = new FinishedRequest(engine, Team.PROC_NULL);
    }

    public SendRequest send() {
        SendRequest send = (SendRequest) spareSends;
        if (send == null) {
            send = new SendRequest(engine);
        } else {
            spareSends = send.next;
            send.next = null;
            spare--;
        }
        send.lent = true;
        return send;
    }

    public ReceiveRequest receive() {
        ReceiveRequest receive = (ReceiveRequest) spareReceives;
        if (receive == null) {
            receive = new ReceiveRequest(engine);
        } else {
            spareReceives = receive.next;
            receive.next = null;
            spare--;
        }
        receive.lent = true;
        return receive;
    }

    /** Takes a request back if it came from here and is done. Any other is left to the collector. */
    public void recycle(AbstractRequest request) {
        if (DiagnosisOptions.CHECK) {
            engine.observer.released(request);
        }

        if (!request.lent || !request.isDone() || spare == MAX_SPARE) {
            return;
        }
        request.lent = false;
        spare++;
        if (request instanceof SendRequest) {
            request.next = spareSends;
            spareSends = request;
        } else {
            request.next = spareReceives;
            spareReceives = request;
        }
    }

    private static final class FinishedRequest extends AbstractRequest {
        private final int source;

        FinishedRequest(ProgressEngine engine, int source) {
            super(engine);
            this.source = source;
            finish(null);
        }

        @Override
        public void describe(Status status) {
            MutableStatus.fill(status, source, Team.ANY_TAG, 0, 0);
        }
    }
}
