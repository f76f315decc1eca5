package yarnscope.harness;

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

  static void write(Object target, String field, Object value) {
    try {
      FieldUtils.writeField(target, field, value, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
