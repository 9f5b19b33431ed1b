package shop;

class CheckoutIT {
  @org.junit.jupiter.api.Test
  void pays() {
    Cue.failOn("IT");
  }
}
