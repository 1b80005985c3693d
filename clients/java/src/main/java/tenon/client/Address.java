package tenon.client;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/** {@code unix:PATH} or {@code HOST:PORT}. */
record Address(String text) {
  static Address daemonDefault() {
    String runtime = System.getenv("XDG_RUNTIME_DIR");
    try {
      long user = user();
      Path folder =
          runtime != null && runtime.startsWith("/")
              ? Path.of(runtime, "tenon")
              : Path.of("/tmp/tenon-" + user);
      // Whoever owns the folder could put their own socket in the daemon's place, now or later.
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      if (owner(folder, LinkOption.NOFOLLOW_LINKS) != user) {
        throw new IllegalStateException(
            folder + " belongs to another user; give the daemon's address");
      }
      return new Address("unix:" + folder.resolve("tenon.sock"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** UnixSystem says zero for a user without a passwd entry, as is common in containers. */
  private static long user() throws IOException {
    UnixSystem system = new UnixSystem();
    return system.getUsername() != null ? system.getUid() : owner(Path.of("/proc/self"));
  }

  private static long owner(Path path, LinkOption... options) throws IOException {
    return Integer.toUnsignedLong((Integer) Files.getAttribute(path, "unix:uid", options));
  }

  Optional<Path> socket() {
    return text.startsWith("unix:")
        ? Optional.of(Path.of(text.replaceFirst("unix:(//)?", "")))
        : Optional.empty();
  }

  boolean isLocal() {
    return text.matches("unix:.+|(localhost|127(\\.\\d+){3}|\\[::1]):\\d+");
  }

  /** The address as gRPC names it. */
  String target() {
    return socket().map(path -> "unix://" + path.toUri().getRawPath()).orElse(text);
  }
}
