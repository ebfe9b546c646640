import com.google.gson.JsonObject;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** A Hive Metastore on loopback, which Hive's own launcher cannot do. It reads hive-site.xml. Argument: PORT. */
public final class Metastore {
    public static void main(String[] arguments) {
        Requests.serve(() -> {
            var configuration = new HiveConf();
            TxnDbUtil.prepDb(configuration);
            var handler = new HiveMetaStore.HMSHandler("tests", configuration, false);
            IHMSHandler store = RetryingHMSHandler.getProxy(configuration, handler, false);
            var socket = new TServerSocket(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
            var server = new TThreadPoolServer(
                    new TThreadPoolServer.Args(socket).processor(new TSetIpAddressProcessor<>(store)));
            new Thread(server::serve).start();
            return (action, request) -> answer(store, action, request);
        });
    }

    private static Object answer(IHMSHandler store, String action, JsonObject request) throws Exception {
        if (action.equals("unlock")) {
            store.unlock(new UnlockRequest(request.get("id").getAsLong()));
            return null;
        }
        String database = Requests.text(request, "database");
        if (action.equals("locks")) {
            return store.show_locks(new ShowLocksRequest()).getLocks().stream()
                    .filter(lock -> database.equals(lock.getDbname()))
                    .map(lock -> List.of(lock.getTablename(), lock.getType(), lock.getState()))
                    .toList();
        }
        String table = Requests.text(request, "table");
        return switch (action) {
            case "lock" -> lock(store, database, table);
            case "describe" -> describe(store.get_table(database, table));
            case "partitions" -> store.get_partition_names(database, table, (short) -1);
            case "create_text_table" -> {
                store.create_table(textTable(database, table));
                yield null;
            }
            default -> throw new IllegalArgumentException(action);
        };
    }

    /** The lock that Paimon's HiveCatalogLock takes. */
    private static long lock(IHMSHandler store, String database, String table) throws Exception {
        var component = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, database);
        component.setTablename(table);
        component.unsetOperationType();
        return store.lock(new LockRequest(List.of(component), "tests", "localhost")).getLockid();
    }

    private static Map<String, Object> describe(Table table) {
        StorageDescriptor storage = table.getSd();
        return Map.of(
                "type", table.getTableType(),
                "parameters", table.getParameters(),
                "location", String.valueOf(storage.getLocation()),
                "formats", List.of(
                        storage.getInputFormat(), storage.getOutputFormat(), storage.getSerdeInfo().getSerializationLib()),
                "columns", storage.getCols(),
                "partition_keys", table.getPartitionKeys());
    }

    private static Table textTable(String database, String name) {
        var storage = new StorageDescriptor();
        storage.setCols(List.of(new FieldSchema("line", "string", null)));
        storage.setInputFormat("org.apache.hadoop.mapred.TextInputFormat");
        storage.setOutputFormat("org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat");
        storage.setSerdeInfo(new SerDeInfo(name, "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", Map.of()));
        return new Table(
                name, database, "tests", 0, 0, 0, storage, List.of(), new HashMap<>(), null, null, "MANAGED_TABLE");
    }
}
