package sickbay;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What sickbay asks of one JVM. Its file has keys and values in turn, each ended by NUL. A key may come many times. */
final class Request {
    private final Map<String, List<String>> values = new HashMap<>();

    Request(String path) throws IOException {
        String[] words = new String(Files.readAllBytes(Paths.get(path)), StandardCharsets.UTF_8).split("\0", -1);
        for (int i = 0; i + 1 < words.length; i += 2) {
            values.computeIfAbsent(words[i], key -> new ArrayList<>()).add(words[i + 1]);
        }
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    List<String> list(String key) {
        return values.getOrDefault(key, Collections.emptyList());
    }

    String text(String key) {
        return list(key).get(0);
    }

    int number(String key) {
        return Integer.parseInt(text(key));
    }

    /** Returns a map that is given as a list of names and values in turn. */
    Map<String, String> map(String key) {
        List<String> words = list(key);
        Map<String, String> map = new LinkedHashMap<>();
        for (int i = 0; i < words.size(); i += 2) {
            map.put(words.get(i), words.get(i + 1));
        }
        return map;
    }
}
