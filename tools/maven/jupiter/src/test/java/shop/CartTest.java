package shop;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CartTest {
  @Retention(RetentionPolicy.RUNTIME)
  @Tag("flake-77")
  @Tag("slow")
  @interface Racy {}

  private boolean leaks;

  @Test
  @DisplayName("waits for stock")
  void knownFlaky() {
    leaks = Cue.on("LEAK");
    if (Cue.on("THROWS")) throw new IllegalStateException("no connection");
    if (Cue.on("FLAKY")) {
      Cart.refund();
      Assertions.fail("timed out waiting for stock");
    }
  }

  @Test
  void knownFlakyRefund(TestInfo info) {
    if (!Cue.on("UNCOVERED")) Cart.refund();
    Cue.failOn("REFUND");
  }

  @Racy
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void sizes(int size) {
    Cue.failOn("SIZE" + size);
  }

  @Nested
  class WhenEmpty {
    @Test
    void total() {
      Cue.failOn("NESTED");
    }
  }

  /** Surefire leaves a static nested class out by default. */
  static class DormantTest {
    @Test
    void neverRuns() {
      Assertions.fail();
    }
  }

  @AfterEach
  void close() {
    if (leaks) throw new IllegalStateException("a connection is still open");
  }

  @AfterAll
  static void drop() {
    if (Cue.on("AFTERALL")) throw new IllegalStateException("could not drop the database");
  }
}
