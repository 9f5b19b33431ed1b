package sickbay;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

/**
 * How a variable stood at one time, and the objects that it led to. It can tell whether they have changed, and put them back.
 * It looks into arrays and the JDK's containers, and into other objects by their fields, so that none of their code runs.
 */
final class Snapshot {
    /** The classes of logging libraries, whose buffers nearly every test changes. */
    private static final Pattern LOGGING = Pattern.compile("slf4j|logback|log4j|\\.logging\\.");

    /** These bound the cost, which is paid for every variable around every test. */
    private static final int DEEPEST = 5;
    private static final int MOST_CELLS = 300;
    private static final int MOST_ITEMS = 2_000;

    /** Stands for the items of a container that has too many to copy. */
    private static final Object TOO_MANY = new Object();

    private final List<Cell> cells = new ArrayList<>();
    private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Sets a variable. */
    interface Setter {
        void set(Object value) throws Exception;
    }

    /** Gives a variable or a container the values that it once had. */
    private interface Filler {
        void fill(Object[] values) throws Exception;
    }

    /** One variable or container, with the values that it had. */
    private static final class Cell {
        Callable<Object[]> reader;
        Filler filler;
        Object[] values;

        boolean hasChanged() {
            Object[] now = read(reader);
            if (now == null) {
                return false;
            }
            if (now.length != values.length) {
                return true;
            }
            for (int i = 0; i < now.length; i++) {
                if (!areSame(now[i], values[i])) {
                    return true;
                }
            }
            return false;
        }
    }

    Snapshot(Callable<Object> getter, Setter setter) {
        addVariable(getter, setter, 0);
        visited.clear();
    }

    /** Returns how a variable that holds a plain value stood before it was first set. */
    static Snapshot ofUnset(Callable<Object> getter, Setter setter) {
        Snapshot snapshot = new Snapshot(getter, setter);
        snapshot.cells.forEach(cell -> Arrays.fill(cell.values, null));
        return snapshot;
    }

    boolean hasChanged() {
        for (Cell cell : cells) {
            if (cell.hasChanged()) {
                return true;
            }
        }
        return false;
    }

    /** Puts back all that it can. What it cannot stays changed, so that the trial confirms nothing. */
    void restore() {
        for (Cell cell : cells) {
            try {
                if (cell.hasChanged() && Arrays.stream(cell.values).noneMatch(value -> value == TOO_MANY)) {
                    cell.filler.fill(cell.values);
                }
            } catch (Exception refused) {
                continue; // A view of a collection, for one, cannot be changed.
            }
        }
    }

    /** Returns what a reader reads, or null if it cannot, as when another thread is changing a collection. */
    private static Object[] read(Callable<Object[]> reader) {
        try {
            return reader.call();
        } catch (Exception | LinkageError unreadable) {
            return null;
        }
    }

    /** Compares the JDK's plain values by what they say, and all else by identity, so that no equals of the project's runs. */
    private static boolean areSame(Object a, Object b) {
        if (a == b) {
            return true;
        }
        boolean isPlainValue = a instanceof String || a instanceof Boolean || a instanceof Character
            || a instanceof java.util.Locale || a instanceof java.util.TimeZone || a instanceof Number && isOfJdk(a);
        return isPlainValue && Objects.equals(a, b);
    }

    private static boolean isOfJdk(Object value) {
        return value.getClass().getName().startsWith("java.");
    }

    private void addVariable(Callable<Object> getter, Setter setter, int depth) {
        addCell(() -> new Object[] {getter.call()}, values -> setter.set(values[0]), depth);
    }

    private void addCell(Callable<Object[]> reader, Filler filler, int depth) {
        Cell cell = new Cell();
        cell.reader = reader;
        cell.filler = filler;
        cell.values = read(reader);
        if (cell.values == null) {
            return;
        }
        cells.add(cell);
        for (Object value : cell.values) {
            if (value != null && depth < DEEPEST && cells.size() < MOST_CELLS && visited.add(value)) {
                addContents(value, depth + 1);
            }
        }
    }

    private void addContents(Object value, int depth) {
        if (value.getClass().isArray()) {
            addArray(value, depth);
        } else if (isOfJdk(value)) {
            addContainer(value, depth);
        } else {
            addFields(value, depth);
        }
    }

    private void addArray(Object array, int depth) {
        addCell(() -> {
            Object[] items = new Object[Math.min(Array.getLength(array), MOST_ITEMS)];
            Arrays.setAll(items, i -> Array.get(array, i));
            return items;
        }, items -> {
            for (int i = 0; i < items.length; i++) {
                Array.set(array, i, items[i]);
            }
        }, depth);
    }

    @SuppressWarnings("unchecked")
    private void addContainer(Object value, int depth) {
        if (value instanceof Collection) {
            addCollection((Collection<Object>) value, depth);
        } else if (value instanceof Map && !(value instanceof WeakHashMap)) {
            addMap((Map<Object, Object>) value, depth);
        } else if (value instanceof AtomicReference) {
            addVariable(((AtomicReference<Object>) value)::get, ((AtomicReference<Object>) value)::set, depth);
        } else if (value instanceof AtomicInteger) {
            addVariable(((AtomicInteger) value)::get, old -> ((AtomicInteger) value).set((Integer) old), depth);
        } else if (value instanceof AtomicLong) {
            addVariable(((AtomicLong) value)::get, old -> ((AtomicLong) value).set((Long) old), depth);
        } else if (value instanceof AtomicBoolean) {
            addVariable(((AtomicBoolean) value)::get, old -> ((AtomicBoolean) value).set((Boolean) old), depth);
        } else if (value instanceof StringBuilder) {
            addVariable(value::toString, old -> ((StringBuilder) value).replace(0, Integer.MAX_VALUE, (String) old), depth);
        }
    }

    private void addCollection(Collection<Object> collection, int depth) {
        addCell(() -> {
            return collection.size() > MOST_ITEMS ? new Object[] {TOO_MANY, collection.size()} : collection.toArray();
        }, items -> {
            collection.clear();
            Collections.addAll(collection, items);
        }, depth);
    }

    private void addMap(Map<Object, Object> map, int depth) {
        addCell(() -> {
            if (map.size() > MOST_ITEMS) {
                return new Object[] {TOO_MANY, map.size()};
            }
            List<Object> keysAndValues = new ArrayList<>();
            map.forEach((key, value) -> Collections.addAll(keysAndValues, key, value));
            return keysAndValues.toArray();
        }, keysAndValues -> {
            map.clear();
            for (int i = 0; i < keysAndValues.length; i += 2) {
                map.put(keysAndValues[i], keysAndValues[i + 1]);
            }
        }, depth);
    }

    private void addFields(Object object, int depth) {
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : fieldsOf(type)) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    addVariable(() -> field.get(object), old -> field.set(object, old), depth);
                }
            }
        }
    }

    /** Returns the fields that the source of a class declares, ready for use. Those of the JDK's classes are not to be had. */
    static List<Field> fieldsOf(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        ClassLoader loader = type.getClassLoader();
        boolean comesWithJdk = loader == null || loader == ClassLoader.getSystemClassLoader().getParent();
        if (comesWithJdk || LOGGING.matcher(type.getName()).find()) {
            return fields;
        }
        try {
            for (Field field : type.getDeclaredFields()) {
                if (!field.isSynthetic()) {
                    field.setAccessible(true);
                    fields.add(field);
                }
            }
        } catch (RuntimeException | LinkageError closed) {
            return fields; // Its module is not open, or the type of a field is missing.
        }
        return fields;
    }
}
