package mpi;

/** The part of a file that a rank sees. Any thread may use it. */
public final class FileView {
    private final long disp;
    private final Datatype etype;
    private final Datatype filetype;
    private final String datarep;

    /** Holds these values. */
    public FileView(long disp, Datatype etype, Datatype filetype, String datarep) {
        this.disp = disp;
        this.etype = etype;
        this.filetype = filetype;
        this.datarep = datarep;
    }

    /** Returns the byte at which the view starts. */
    public long getDisp() {
        return disp;
    }

    /** Returns the type in which offsets are counted. */
    public Datatype getEType() {
        return etype;
    }

    /** Returns the type that tiles the file. */
    public Datatype getFileType() {
        return filetype;
    }

    /** Returns the data representation. */
    public String getDataRep() {
        return datarep;
    }
}
