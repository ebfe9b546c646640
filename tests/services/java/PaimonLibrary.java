import com.google.gson.JsonObject;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.paimon.append.AppendCompactCoordinator;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.operation.BaseAppendFileStoreWrite;
import org.apache.paimon.operation.LocalOrphanFilesClean;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** Java Paimon with no engine around it, which makes it quick. The same classes run on 1.3 and on 2.0. */
public final class PaimonLibrary {
    public static void main(String[] arguments) {
        Requests.serve(() -> PaimonLibrary::answer);
    }

    private static Object answer(String action, JsonObject request) throws Exception {
        var context = CatalogContext.create(Options.fromMap(Requests.options(request, "catalog")));
        try (Catalog catalog = CatalogFactory.createCatalog(context)) {
            var name = Identifier.fromString(Requests.text(request, "table"));
            var table = (FileStoreTable) catalog.getTable(name);
            return switch (action) {
                case "read" -> read(table, Requests.text(request, "tag"));
                case "files" -> Arrays.stream(table.fileIO().listFiles(table.location(), true))
                        .collect(Collectors.toMap(file -> file.getPath().toString(), file -> file.getLen()));
                case "append" -> append(table, request.get("value").getAsInt());
                case "compact" -> table.bucketMode() == BucketMode.BUCKET_UNAWARE
                        ? compactFiles(table)
                        : compactBuckets(table);
                case "expire_snapshots" -> table.newExpireSnapshots()
                        .config(ExpireConfig.builder().snapshotRetainMin(1).snapshotRetainMax(1).build())
                        .expire();
                case "expire_tags" -> table.store().newTagAutoManager(table).getTagTimeExpire().expire();
                case "remove_orphans" -> new LocalOrphanFilesClean(table, System.currentTimeMillis())
                        .clean().getDeletedFileCount();
                default -> throw new IllegalArgumentException(action);
            };
        }
    }

    private static List<Object> read(FileStoreTable head, String tag) throws Exception {
        var table = tag.isEmpty() ? head : head.copy(Map.of("scan.tag-name", tag));
        var builder = table.newReadBuilder();
        // Through 2.0 a scan looks for every tag on main, so a branch's tag is opened here.
        var splits = tag.isEmpty() || head.snapshotManager().branch().equals("main")
                ? builder.newScan().plan().splits()
                : table.newSnapshotReader()
                        .withSnapshot(head.tagManager().getOrThrow(tag).trimToSnapshot()).read().splits();
        var rows = new ArrayList<>();
        builder.newRead().createReader(splits).forEachRemaining(row -> rows.add(fields(row, table.rowType())));
        return rows;
    }

    /** Commits one row to a table of one INT column. */
    private static Object append(FileStoreTable table, int value) throws Exception {
        var builder = table.newBatchWriteBuilder();
        try (var write = builder.newWrite(); var commit = builder.newCommit()) {
            write.write(GenericRow.of(value));
            commit.commit(write.prepareCommit());
        }
        return null;
    }

    /** A full compaction of each bucket, as the engines' procedures run it. Returns the number of buckets. */
    private static int compactBuckets(FileStoreTable table) throws Exception {
        var buckets = table.newSnapshotReader().bucketEntries();
        var builder = table.newBatchWriteBuilder();
        try (var disk = IOManager.create(System.getProperty("java.io.tmpdir"));
                var write = builder.newWrite().withIOManager(disk);
                var commit = builder.newCommit()) {
            for (var bucket : buckets) {
                write.compact(bucket.partition(), bucket.bucket(), true);
            }
            commit.commit(write.prepareCommit());
            commit.compactManifests();
        }
        return buckets.size();
    }

    /** The same for a table with no buckets. Returns the number of tasks. */
    private static int compactFiles(FileStoreTable stored) throws Exception {
        var table = stored.copy(Map.of("compaction.min.file-num", "2"));
        var messages = new ArrayList<CommitMessage>();
        for (var task : new AppendCompactCoordinator(table, false).run()) {
            messages.add(task.doCompact(table, (BaseAppendFileStoreWrite) table.store().newWrite("tests")));
        }
        try (var commit = table.newBatchWriteBuilder().newCommit()) {
            commit.commit(messages);
            commit.compactManifests();
        }
        return messages.size();
    }

    private static List<Object> fields(InternalRow row, RowType type) {
        var fields = new ArrayList<>();
        for (DataType field : type.getFieldTypes()) {
            fields.add(plain(row, fields.size(), field));
        }
        return fields;
    }

    private static List<Object> elements(InternalArray array, DataType type) {
        var elements = new ArrayList<>();
        while (elements.size() < array.size()) {
            elements.add(plain(array, elements.size(), type));
        }
        return elements;
    }

    private static Map<String, Object> entries(InternalMap map, DataType keyType, DataType valueType) {
        var entries = new HashMap<String, Object>();
        for (int index = 0; index < map.size(); index++) {
            entries.put(plain(map.keyArray(), index, keyType).toString(), plain(map.valueArray(), index, valueType));
        }
        return entries;
    }

    /** In the form that FlinkSql gives. */
    private static Object plain(DataGetters row, int index, DataType type) {
        if (row.isNullAt(index)) {
            return null;
        }
        return switch (type.getTypeRoot().name()) {
            case "ROW" -> fields(row.getRow(index, ((RowType) type).getFieldCount()), (RowType) type);
            case "ARRAY" -> elements(row.getArray(index), ((ArrayType) type).getElementType());
            case "MAP" -> entries(row.getMap(index), ((MapType) type).getKeyType(), ((MapType) type).getValueType());
            case "MULTISET" -> entries(row.getMap(index), ((MultisetType) type).getElementType(), DataTypes.INT());
            case "VECTOR" -> elements(row.getVector(index), DataTypes.FLOAT());
            case "VARIANT" -> row.getVariant(index).toJson();
            case "BLOB" -> HexFormat.of().formatHex(row.getBlob(index).toData());
            case "BINARY", "VARBINARY" -> HexFormat.of().formatHex(row.getBinary(index));
            case "DATE" -> LocalDate.ofEpochDay(row.getInt(index)).toString();
            case "TIME_WITHOUT_TIME_ZONE" -> LocalTime.ofNanoOfDay(row.getInt(index) * 1_000_000L).toString();
            case "TIMESTAMP_WITH_LOCAL_TIME_ZONE" ->
                    ((Timestamp) InternalRowUtils.get(row, index, type)).toInstant().toString();
            case "CHAR", "VARCHAR", "DECIMAL", "TIMESTAMP_WITHOUT_TIME_ZONE" ->
                    InternalRowUtils.get(row, index, type).toString();
            default -> InternalRowUtils.get(row, index, type);
        };
    }
}
