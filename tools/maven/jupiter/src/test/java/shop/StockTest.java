package shop;

class StockTest {
  @org.junit.jupiter.api.Test
  void counts() {
    if (Cue.on("CRASH")) Runtime.getRuntime().halt(3);
  }
}
