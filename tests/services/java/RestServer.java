import com.google.gson.JsonObject;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import okhttp3.mockwebserver.Dispatcher;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import okhttp3.mockwebserver.RecordedRequest;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.catalog.TableMetadata;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.options.Options;
import org.apache.paimon.rest.RESTApi;
import org.apache.paimon.rest.RESTCatalogServer;
import org.apache.paimon.rest.RESTFileSystemCatalog;
import org.apache.paimon.rest.RESTToken;
import org.apache.paimon.rest.auth.AuthProvider;
import org.apache.paimon.rest.auth.BearTokenAuthProvider;
import org.apache.paimon.rest.auth.DLFDefaultSigner;
import org.apache.paimon.rest.auth.DLFToken;
import org.apache.paimon.rest.requests.CreateBranchRequest;
import org.apache.paimon.rest.requests.RenameTableRequest;
import org.apache.paimon.rest.responses.ConfigResponse;
import org.apache.paimon.table.FileStoreTable;

/**
 * Paimon's own REST test server. Left alone, it gives a new branch main's head and schema, and forgets a renamed
 * table's head and path; so after those requests its memory is reloaded from the table's files.
 */
public final class RestServer extends Dispatcher {
    private static final long TOKEN_MILLIS = 6 * 3_600_000L;

    private final RESTCatalogServer server;
    private final RESTFileSystemCatalog files;
    private final Dispatcher stock;
    private final Map<String, String> vended;

    public static void main(String[] arguments) {
        var servers = new HashMap<String, RestServer>();
        Requests.serve(() -> (action, request) -> {
            String name = Requests.text(request, "name");
            if (action.equals("forbid")) {
                servers.get(name).server.addNoPermissionTable(Identifier.fromString(Requests.text(request, "table")));
                return null;
            }
            servers.put(name, new RestServer(name, request));
            var http = new MockWebServer();
            http.setDispatcher(servers.get(name));
            http.start(InetAddress.getByName("127.0.0.1"), 0);
            return http.getPort();
        });
    }

    private RestServer(String name, JsonObject request) throws Exception {
        vended = Requests.options(request, "vended");
        var defaults = Map.of("prefix", "tests", "data-token.enabled", String.valueOf(!vended.isEmpty()));
        AuthProvider authentication = authentication(Requests.options(request, "authentication"));
        // Its constructor knows only local folders.
        server = new RESTCatalogServer(".", authentication, new ConfigResponse(defaults, Map.of()), name);
        var storage = Requests.options(request, "storage");
        var context = CatalogContext.create(Options.fromMap(storage));
        var root = new Path(storage.get("warehouse"));
        files = new RESTFileSystemCatalog(FileIO.get(root, context), root, context);
        field("catalog").set(server, files);
        stock = server.initDispatcher(authentication);
    }

    /** The server compares a request's Authorization header with what this gives for it. */
    private static AuthProvider authentication(Map<String, String> options) {
        if (options.containsKey("token")) {
            return new BearTokenAuthProvider(options.get("token"));
        }
        var signer = new DLFDefaultSigner(options.get("dlf.region"));
        var key = new DLFToken(options.get("dlf.access-key-id"), options.get("dlf.access-key-secret"), null, null);
        return (headers, request) -> {
            try {
                return Map.of("Authorization", signer.authorization(request, key, null, headers));
            } catch (Exception unsigned) {
                return Map.of("Authorization", "none");
            }
        };
    }

    /** One request at a time, because the server keeps its state in plain maps. */
    @Override
    public synchronized MockResponse dispatch(RecordedRequest request) {
        try {
            String body = request.getBody().clone().readUtf8();
            String[] path = request.getPath().split("\\?")[0].split("/");
            String last = path[path.length - 1];
            Identifier table = path.length == 8 ? Identifier.create(decode(path[4]), decode(path[6])) : null;
            if (table != null && last.equals("token")) {
                server.setDataToken(table, new RESTToken(vended, System.currentTimeMillis() + TOKEN_MILLIS));
            }
            MockResponse response = stock.dispatch(request);
            if (request.getMethod().equals("POST") && response.getStatus().contains("200")) {
                if (table != null && last.equals("branches")) {
                    reload(branch(table, RESTApi.fromJson(body, CreateBranchRequest.class).branch()), table);
                } else if (request.getPath().endsWith("/tables/rename")) {
                    var rename = RESTApi.fromJson(body, RenameTableRequest.class);
                    renamed(rename.getSource(), rename.getDestination());
                }
            }
            return response;
        } catch (Exception failure) {
            failure.printStackTrace();
            return new MockResponse().setResponseCode(500).setBody(failure.toString());
        }
    }

    private void renamed(Identifier from, Identifier to) throws Exception {
        memory("tableLatestSnapshotStore").remove(from.getFullName());
        reload(to, to);
        for (String name : ((FileStoreTable) files.getTable(to)).branchManager().branches()) {
            memory("tableMetadataStore").remove(branch(from, name).getFullName());
            reload(branch(to, name), to);
        }
    }

    private void reload(Identifier name, Identifier owner) throws Exception {
        var table = (FileStoreTable) files.getTable(name);
        String uuid = ((TableMetadata) memory("tableMetadataStore").get(owner.getFullName())).uuid();
        memory("tableMetadataStore").put(name.getFullName(), new TableMetadata(table.schema(), false, uuid));
        memory("tableLatestSnapshotStore").remove(name.getFullName());
        table.latestSnapshot().ifPresent(head -> server.setTableSnapshot(name, head, 0, 0, 0, 0));
    }

    @SuppressWarnings("unchecked")
    private Map<String, Object> memory(String name) throws Exception {
        return (Map<String, Object>) field(name).get(server);
    }

    private static Field field(String name) throws Exception {
        Field field = RESTCatalogServer.class.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static Identifier branch(Identifier table, String name) {
        return new Identifier(table.getDatabaseName(), table.getTableName(), name);
    }

    private static String decode(String segment) {
        return URLDecoder.decode(segment, StandardCharsets.UTF_8);
    }
}
