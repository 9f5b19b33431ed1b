package shop;

public abstract class Searches {
  @org.junit.Test
  public void finds() {
    Cue.failOn("FINDS");
  }
}
