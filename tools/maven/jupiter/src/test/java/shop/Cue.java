package shop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

interface Cue {
  /** Whether $NAME is "always", or lists the number of this call. Calls are counted in a file. */
  static boolean on(String name) {
    String when = System.getenv(name);
    if (when == null || when.isEmpty()) return false;
    try {
      Path calls = Files.createDirectories(Path.of(System.getenv("CALLS"))).resolve(name);
      Files.writeString(calls, "x", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      return when.equals("always") || ("," + when + ",").contains("," + Files.size(calls) + ",");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void failOn(String name) {
    if (on(name)) throw new AssertionError(name);
  }
}
