package sickbay;

import java.util.ArrayList;
import java.util.List;

/** A JSON object that is being written. The project's class path cannot be counted on for a library. */
final class Json {
    private final List<String> members = new ArrayList<>();

    /** Adds a member, whose value is a string, a number, a boolean, another object, or a list of those. */
    Json with(String name, Object value) {
        members.add(quote(name) + ":" + encode(value));
        return this;
    }

    @Override
    public String toString() {
        return "{" + String.join(",", members) + "}";
    }

    private static String encode(Object value) {
        if (value instanceof String) {
            return quote((String) value);
        }
        if (!(value instanceof List)) {
            return String.valueOf(value);
        }
        List<String> items = new ArrayList<>();
        for (Object item : (List<?>) value) {
            items.add(encode(item));
        }
        return "[" + String.join(",", items) + "]";
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c == '"' || c == '\\' || c < ' ') {
                String digits = Integer.toHexString(c);
                quoted.append("\\u0000", 0, 6 - digits.length()).append(digits);
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }
}
