import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** How the tests talk to each program here: one JSON request a line in, one JSON reply a line out. */
final class Requests {
    interface Handler {
        Object answer(String action, JsonObject request) throws Exception;
    }

    interface Start {
        Handler start() throws Exception;
    }

    /** Ends the JVM when standard input closes, so that it cannot outlive the tests. */
    static void serve(Start program) {
        var replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        System.setOut(System.err);
        Gson json = new GsonBuilder().serializeNulls().serializeSpecialFloatingPointValues().create();
        try (var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
            Handler handler = program.start();
            replies.println("{\"result\": null}");
            for (String line; (line = requests.readLine()) != null; ) {
                replies.println(json.toJson(reply(handler, JsonParser.parseString(line).getAsJsonObject())));
            }
        } catch (Throwable failure) {
            failure.printStackTrace();
        }
        Runtime.getRuntime().halt(0);
    }

    private static Map<String, Object> reply(Handler handler, JsonObject request) {
        try {
            return Collections.singletonMap("result", handler.answer(text(request, "action"), request));
        } catch (Throwable failure) {
            var trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            return Map.of("error", trace.toString());
        }
    }

    static String text(JsonObject request, String name) {
        return request.get(name).getAsString();
    }

    static Map<String, String> options(JsonObject request, String name) {
        var options = new HashMap<String, String>();
        request.getAsJsonObject(name).asMap().forEach((key, value) -> options.put(key, value.getAsString()));
        return options;
    }
}
