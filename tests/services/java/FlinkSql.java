import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;

/** Flink SQL on a mini-cluster. No job restarts, so one that would have failed over is seen as failed. */
public final class FlinkSql {
    private record Job(TableResult result, List<Object> rows, List<String> failures) {}

    private final Map<String, TableEnvironment> sessions = new HashMap<>();
    private final List<Job> jobs = new ArrayList<>();
    private final int port;

    private FlinkSql() throws Exception {
        var settings = new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(Map.of(
                        // Hadoop's S3 client is cached, with the class loader of the first job that used it.
                        "classloader.check-leaked-classloader", "false",
                        "jobmanager.bind-host", "127.0.0.1",
                        "rest.bind-address", "127.0.0.1",
                        "taskmanager.memory.managed.size", "1g")))
                .setCommonBindAddress("127.0.0.1")
                .setNumSlotsPerTaskManager(4)
                .withRandomPorts()
                .build();
        var cluster = new MiniCluster(settings);
        cluster.start();
        port = cluster.getRestAddress().get().getPort();
    }

    public static void main(String[] arguments) {
        Requests.serve(() -> new FlinkSql()::answer);
    }

    private Object answer(String action, JsonObject request) throws Exception {
        return switch (action) {
            case "run" -> run(execute(request));
            case "start" -> start(execute(request));
            case "watch" -> Map.of("rows", job(request).rows, "failures", job(request).failures);
            case "cancel" -> job(request).result.getJobClient().orElseThrow().cancel().get();
            default -> throw new IllegalArgumentException(action);
        };
    }

    private Job job(JsonObject request) {
        return jobs.get(request.get("job").getAsInt());
    }

    private TableResult execute(JsonObject request) {
        return sessions.computeIfAbsent(Requests.text(request, "mode"), this::session)
                .executeSql(Requests.text(request, "sql"));
    }

    private TableEnvironment session(String mode) {
        var options = new HashMap<String, String>();
        options.put("execution.target", "remote");
        options.put("rest.address", "127.0.0.1");
        options.put("rest.port", String.valueOf(port));
        // A procedure starts a cluster of its own.
        options.put("rest.bind-port", "0");
        for (String key : List.of("jobmanager.bind-host", "taskmanager.bind-host", "rest.bind-address")) {
            options.put(key, "127.0.0.1");
        }
        options.put("execution.runtime-mode", mode);
        options.put("parallelism.default", "1");
        options.put("execution.batch.adaptive.auto-parallelism.enabled", "false");
        options.put("restart-strategy.type", "none");
        options.put("table.local-time-zone", "UTC");
        options.put("table.exec.sink.upsert-materialize", "NONE");
        if (mode.equals("streaming")) {
            options.put("execution.checkpointing.interval", "500ms");
        } else {
            options.put("table.dml-sync", "true");
        }
        return TableEnvironment.create(Configuration.fromMap(options));
    }

    private static List<Object> run(TableResult result) throws Exception {
        var rows = new ArrayList<>();
        try (var found = result.collect()) {
            found.forEachRemaining(row -> rows.add(plain(row)));
        }
        return rows;
    }

    /** A query's rows gather as they come, each after its kind. An INSERT gives none, and waits for its job to end. */
    private int start(TableResult result) {
        var job = new Job(result, new CopyOnWriteArrayList<>(), new CopyOnWriteArrayList<>());
        new Thread(() -> {
            try {
                result.collect()
                        .forEachRemaining(row -> job.rows.add(List.of(row.getKind().shortString(), plain(row))));
                job.failures.add("The job ended.");
            } catch (RuntimeException failure) {
                for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                    job.failures.add(cause.toString());
                }
            }
        }).start();
        jobs.add(job);
        return jobs.size() - 1;
    }

    private static Object plain(Object value) {
        if (value instanceof Row row) {
            var fields = new Object[row.getArity()];
            Arrays.setAll(fields, row::getField);
            return plain(fields);
        } else if (value instanceof Object[] elements) {
            return Arrays.stream(elements).map(FlinkSql::plain).toList();
        } else if (value instanceof Map<?, ?> map) {
            var entries = new HashMap<String, Object>();
            map.forEach((key, entry) -> entries.put(key.toString(), plain(entry)));
            return entries;
        } else if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        } else if (value instanceof java.math.BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value == null || value instanceof Number || value instanceof Boolean ? value : value.toString();
    }
}
