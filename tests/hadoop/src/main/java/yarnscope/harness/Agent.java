package yarnscope.harness;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Redirects Hadoop's calls to clocks, timers, DNS and JMX to {@link Environment} as its classes
 * load. Most of these calls have no seam that a subclass could use. No other bytecode changes.
 */
public final class Agent implements ClassFileTransformer {
  private static final String HADOOP = "org/apache/hadoop/";
  private static final String RM = HADOOP + "yarn/server/resourcemanager/";
  private static final String FAIR = RM + "scheduler/fair/";

  /** Calls of {@code owner.method} from classes whose names start with {@code caller}. */
  private record Redirect(String caller, String owner, String method) {}

  private static final List<Redirect> REDIRECTS = List.of(
      new Redirect(HADOOP, "java/lang/System", "currentTimeMillis"),
      new Redirect(HADOOP + "util/Time", "java/lang/System", "nanoTime"),
      new Redirect(HADOOP, "java/net/InetAddress", "getByName"),
      new Redirect(HADOOP, "java/net/InetAddress", "getLocalHost"),
      new Redirect(HADOOP, HADOOP + "metrics2/util/MBeans", "register"),
      new Redirect(RM, "java/util/concurrent/ScheduledExecutorService", "scheduleAtFixedRate"),
      new Redirect(FAIR + "FSPreemptionThread", "java/util/Timer", "schedule"),
      new Redirect(FAIR + "FSStarvedApps", "java/util/concurrent/PriorityBlockingQueue", "take"));

  private Agent() {}

  public static void premain(String arguments, Instrumentation instrumentation) {
    instrumentation.addTransformer(new Agent());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
    if (name == null || !name.startsWith(HADOOP) || name.contains("/proto/")) {
      return null;
    }
    ClassReader reader = new ClassReader(code);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
      @Override
      public MethodVisitor visitMethod(
          int access, String method, String descriptor, String signature, String[] exceptions) {
        return new Rewriter(name, super.visitMethod(access, method, descriptor, signature, exceptions));
      }
    }, 0);
    return writer.toByteArray();
  }

  private static final class Rewriter extends MethodVisitor {
    private final String caller;

    Rewriter(String caller, MethodVisitor next) {
      super(Opcodes.ASM9, next);
      this.caller = caller;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String method, String descriptor, boolean onInterface) {
      if (!isRedirected(owner, method)) {
        super.visitMethodInsn(opcode, owner, method, descriptor, onInterface);
        return;
      }
      // A receiver becomes the first argument.
      String arguments =
          opcode == Opcodes.INVOKESTATIC ? descriptor : "(L" + owner + ";" + descriptor.substring(1);
      super.visitMethodInsn(Opcodes.INVOKESTATIC, "yarnscope/harness/Environment", method, arguments, false);
    }

    private boolean isRedirected(String owner, String method) {
      for (Redirect redirect : REDIRECTS) {
        if (redirect.method.equals(method) && redirect.owner.equals(owner) && caller.startsWith(redirect.caller)) {
          return true;
        }
      }
      return false;
    }
  }
}
