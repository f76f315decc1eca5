package yarnscope.harness;

import java.util.Map;
import java.util.TreeMap;

/** Turns each whole set of facts into those that differ from the last, with null for a subject that is gone. */
final class Changes {
  private Map<String, String> reported = Map.of();

  Map<String, String> to(Map<String, String> facts) {
    Map<String, String> changes = new TreeMap<>();
    reported.keySet().stream().filter(subject -> !facts.containsKey(subject)).forEach(gone -> changes.put(gone, null));
    facts.forEach((subject, fields) -> {
      if (!fields.equals(reported.get(subject))) {
        changes.put(subject, fields);
      }
    });
    reported = facts;
    return changes;
  }
}
