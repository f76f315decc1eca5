package yarnscope.harness;

import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;

/** Reaches fields and methods that Hadoop keeps private. */
final class Internals {
  private Internals() {}

  @SuppressWarnings("unchecked")
  static <T> T read(Object target, String field) {
    try {
      return (T) FieldUtils.readField(target, field, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  @SuppressWarnings("unchecked")
  static <T> T call(Object target, String method, Object... arguments) {
    try {
      return (T) MethodUtils.invokeMethod(target, true, method, arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** For what not every release has. */
  static boolean has(Object target, String method) {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      if (Arrays.stream(type.getDeclaredMethods()).anyMatch(declared -> declared.getName().equals(method))) {
        return true;
      }
    }
    return false;
  }

  /** Calls the first of these methods that this release has. */
  static <T> T callAny(Object target, List<String> methods, Object... arguments) {
    return call(target, methods.stream().filter(method -> has(target, method)).findFirst().orElseThrow(), arguments);
  }

  static void write(Object target, String field, Object value) {
    try {
      FieldUtils.writeField(target, field, value, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
