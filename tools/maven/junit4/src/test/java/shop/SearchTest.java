package shop;

import org.junit.Test;
import org.junit.experimental.categories.Category;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class SearchTest extends Searches {
  public interface Racy {}

  @Parameterized.Parameter public String word;

  @Parameterized.Parameters(name = "{0}")
  public static Object[] words() {
    return new Object[] {"hat", "red shoe"};
  }

  @Test
  @Category(Racy.class)
  public void ranks() {
    Cue.failOn("RANKS");
  }
}
