import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.provider.Bootstrap;
import java.io.Serializable;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** The tasks of one of Spark's barrier stages become the ranks of a job, and sum their partitions with an allreduce. {@code spark/run} starts it. */
public final class SparkAllreduce {
    private static final int TASKS = 4;

    private SparkAllreduce() {}

    /** A function that Spark sends to its executors. */
    private interface Task
            extends scala.Function1<scala.collection.Iterator<Long>, scala.collection.Iterator<String>>, Serializable {}

    public static void main(String[] args) {
        try (var spark = new JavaSparkContext(new SparkConf().setAppName("allreduce"))) {
            JavaRDD<Long> numbers =
                    spark.parallelize(LongStream.rangeClosed(1, 1000).boxed().toList(), TASKS);
            // Spark has barrier stages only in its API for Scala.
            Task task = partition -> CollectionConverters.asScala(sum(CollectionConverters.asJava(partition)));
            numbers.rdd()
                    .barrier()
                    .mapPartitions(task, false, ClassTag.<String>apply(String.class))
                    .toJavaRDD()
                    .collect()
                    .forEach(System.out::println);
        }
    }

    private static Iterator<String> sum(Iterator<Long> partition) {
        long[] sum = {0};
        partition.forEachRemaining(number -> sum[0] += number);
        BarrierTaskContext task = BarrierTaskContext.get();
        Bootstrap job = Bootstrap.of(
                task.partitionId(),
                task.getTaskInfos().length,
                mine -> Stream.of(task.allGather(Base64.getEncoder().encodeToString(mine)))
                        .map(Base64.getDecoder()::decode)
                        .toList());
        try (job;
                Mpi mpi = job.callAsRank(() -> Mpi.open(Threading.SINGLE))) {
            mpi.world().allreduce(Span.of(sum), Span.of(sum), Op.SUM);
            return List.of("rank " + mpi.world().rank() + " in process "
                            + ProcessHandle.current().pid() + " has the sum " + sum[0])
                    .iterator();
        }
    }
}
