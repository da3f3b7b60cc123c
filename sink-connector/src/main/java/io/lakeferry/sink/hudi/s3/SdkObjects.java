package io.lakeferry.sink.hudi.s3;

import io.lakeferry.common.staging.S3Connection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A bucket, through the AWS SDK. It connects when first needed. */
final class SdkObjects implements ObjectStore {
  private static final int NOT_FOUND = 404;
  private static final int CONFLICT = 409;
  private static final int PRECONDITION_FAILED = 412;
  private static final int NOT_IMPLEMENTED = 501;
  private static final int PAGE = 1000;

  private final S3Connection connection;
  private final String bucket;
  private @Nullable S3Client client;
  private boolean closed;

  SdkObjects(S3Connection connection, String bucket) {
    this.connection = connection;
    this.bucket = bucket;
  }

  @Override
  public Optional<Entry> head(String key) throws IOException {
    return call(key, s3 -> s3.headObject(head -> head.bucket(bucket).key(key)), NOT_FOUND)
        .filter(found -> !isFolder(found))
        .map(found -> new Entry(key, found.contentLength(), found.lastModified(), found.eTag()));
  }

  /** Stores that are built on folders answer for those too. */
  private static boolean isFolder(HeadObjectResponse found) {
    return String.valueOf(found.contentType()).contains("directory");
  }

  @Override
  public Optional<Content> get(String key) throws IOException {
    return call(
        key,
        s3 ->
            s3.<Content>getObject(
                get -> get.bucket(bucket).key(key),
                (reply, in) ->
                    new Content(whole(in.readAllBytes(), reply.contentLength()), reply.eTag())),
        NOT_FOUND);
  }

  @Override
  public byte[] get(String key, long start, int length) throws IOException {
    String range = "bytes=" + start + "-" + (start + length - 1);
    return call(
            key,
            s3 ->
                s3.<byte[]>getObject(
                    get -> get.bucket(bucket).key(key).range(range),
                    (reply, in) -> whole(in.readNBytes(length), (long) length)),
            NOT_FOUND)
        .orElseThrow(() -> new NoSuchFileException(url(key)));
  }

  /** A reply that was cut short is an outage, and must not pass for a damaged file. */
  private static byte[] whole(byte[] bytes, @Nullable Long promised) throws IOException {
    if (promised != null && bytes.length < promised) {
      throw new IOException("The connection ended within an object");
    }
    return bytes;
  }

  @Override
  public List<Entry> children(String prefix) throws IOException {
    return require(
        prefix,
        s3 -> {
          List<Entry> entries = new ArrayList<>();
          for (ListObjectsV2Response page :
              s3.listObjectsV2Paginator(
                  list -> list.bucket(bucket).prefix(prefix).delimiter("/"))) {
            page.contents().forEach(object -> entries.add(entry(object)));
            page.commonPrefixes()
                .forEach(folder -> entries.add(new Entry(folder.prefix(), 0, Instant.EPOCH, "")));
          }
          entries.removeIf(entry -> entry.key().equals(prefix));
          return entries;
        });
  }

  @Override
  public List<Entry> descendants(String prefix, int most) throws IOException {
    return require(prefix, s3 -> list(s3, prefix, null, most).toList());
  }

  @Override
  public List<Entry> descendantsAfter(String prefix, String after, int most) throws IOException {
    return require(prefix, s3 -> list(s3, prefix, after, most).toList());
  }

  @Override
  public void forEachDescendant(String prefix, Consumer<Entry> visitor) throws IOException {
    require(
        prefix,
        s3 -> {
          list(s3, prefix, null, Integer.MAX_VALUE).forEach(visitor);
          return true;
        });
  }

  private Stream<Entry> list(S3Client s3, String prefix, @Nullable String after, int most) {
    // A few more than asked for, since some may be folders.
    int page = (int) Math.min(PAGE, most + 15L);
    return s3
        .listObjectsV2Paginator(
            list -> list.bucket(bucket).prefix(prefix).startAfter(after).maxKeys(page))
        .contents()
        .stream()
        .map(SdkObjects::entry)
        .filter(entry -> !entry.isFolder())
        .limit(most);
  }

  private static Entry entry(S3Object object) {
    return new Entry(object.key(), object.size(), object.lastModified(), object.eTag());
  }

  @Override
  public void put(String key, byte[] bytes) throws IOException {
    require(
        key, s3 -> s3.putObject(put -> put.bucket(bucket).key(key), RequestBody.fromBytes(bytes)));
  }

  @Override
  public void upload(String key, Path file) throws IOException {
    require(
        key, s3 -> s3.putObject(put -> put.bucket(bucket).key(key), RequestBody.fromFile(file)));
  }

  @Override
  public Optional<String> putIf(String key, Optional<String> tag, byte[] bytes) throws IOException {
    return call(
        key,
        s3 ->
            s3.putObject(
                    put -> {
                      put.bucket(bucket).key(key);
                      tag.ifPresentOrElse(put::ifMatch, () -> put.ifNoneMatch("*"));
                    },
                    RequestBody.fromBytes(bytes))
                .eTag(),
        PRECONDITION_FAILED,
        CONFLICT,
        NOT_FOUND);
  }

  @Override
  public boolean copy(String from, String to) throws IOException {
    try {
      require(
          to,
          s3 ->
              s3.copyObject(
                  copy ->
                      copy.sourceBucket(bucket)
                          .sourceKey(from)
                          .destinationBucket(bucket)
                          .destinationKey(to)));
      return true;
    } catch (IOException e) {
      // Stores differ in what they call a missing source.
      if (e.getCause() instanceof S3Exception && head(from).isEmpty()) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void delete(String key) throws IOException {
    call(key, s3 -> s3.deleteObject(delete -> delete.bucket(bucket).key(key)), NOT_FOUND);
  }

  @Override
  public void deleteIf(String key, String tag) throws IOException {
    try {
      call(
          key,
          s3 -> s3.deleteObject(delete -> delete.bucket(bucket).key(key).ifMatch(tag)),
          NOT_FOUND,
          PRECONDITION_FAILED);
    } catch (IOException e) {
      if (!(e.getCause() instanceof S3Exception refusal)
          || refusal.statusCode() != NOT_IMPLEMENTED) {
        throw e;
      }
      if (head(key).filter(found -> found.tag().equals(tag)).isPresent()) {
        delete(key);
      }
    }
  }

  private <T> T require(String key, Function<S3Client, T> request) throws IOException {
    return call(key, request).orElseThrow();
  }

  /** Empty if the store answers with one of these statuses, unless it lacks the whole bucket. */
  private <T> Optional<T> call(String key, Function<S3Client, T> request, int... expected)
      throws IOException {
    try {
      return Optional.of(request.apply(client()));
    } catch (SdkException | UncheckedIOException e) {
      if (e instanceof S3Exception answer
          && !(e instanceof NoSuchBucketException)
          && Arrays.stream(expected).anyMatch(status -> status == answer.statusCode())) {
        return Optional.empty();
      }
      throw new IOException(url(key) + ": " + e.getMessage(), e);
    }
  }

  private String url(String key) {
    return S3Paths.url(S3Paths.of(bucket, key));
  }

  private synchronized S3Client client() throws IOException {
    if (closed) {
      throw new IOException("The S3 client is closed");
    }
    if (client == null) {
      client = connection.open();
    }
    return client;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (client != null) {
      client.close();
    }
  }
}
