package io.lakeferry.common.staging;

import io.lakeferry.common.page.ObjectName;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A folder in S3, or in a store that speaks its protocol. */
final class S3Bucket implements Bucket {
  private static final Duration SILENCE_LIMIT = Duration.ofSeconds(30);

  private final S3Client client;
  private final String bucket;
  private final String root;

  /** The root is empty, or ends in a slash. */
  S3Bucket(String bucket, String root, StagingSettings settings) {
    this.bucket = bucket;
    this.root = root;
    this.client =
        new S3Connection(
                settings.endpoint(),
                Optional.of(settings.region()),
                settings.pathStyle(),
                settings
                    .accessKey()
                    .flatMap(
                        id ->
                            settings
                                .secretKey()
                                .map(secret -> AwsBasicCredentials.create(id, secret))),
                SILENCE_LIMIT)
            .open();
  }

  @Override
  public void reach() throws IOException {
    call(() -> client.listObjectsV2(list -> list.bucket(bucket).prefix(root).maxKeys(1)));
  }

  @Override
  public void put(ObjectName name, byte[] bytes, int length) throws IOException {
    RequestBody body =
        RequestBody.fromContentProvider(
            () -> new ByteArrayInputStream(bytes, 0, length), length, "application/octet-stream");
    call(() -> client.putObject(put -> put.bucket(bucket).key(root + name.path()), body));
  }

  @Override
  public Optional<byte[]> get(ObjectName name, int mostBytes) throws IOException {
    try {
      return Optional.of(
          client.<byte[]>getObject(
              get -> get.bucket(bucket).key(root + name.path()),
              (response, in) -> read(response, in, mostBytes)));
    } catch (NoSuchKeyException e) {
      return Optional.empty();
    } catch (SdkException | UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /** A reply that was cut short is an outage, and must not pass for an altered object. */
  private static byte[] read(GetObjectResponse response, InputStream in, int mostBytes)
      throws IOException {
    byte[] bytes = in.readNBytes(mostBytes);
    Long promised = response.contentLength();
    if (promised != null && bytes.length < Math.min(promised, mostBytes)) {
      throw new IOException("The connection ended within an object");
    }
    return bytes;
  }

  @Override
  public void delete(ObjectName name) throws IOException {
    call(() -> client.deleteObject(delete -> delete.bucket(bucket).key(root + name.path())));
  }

  @Override
  public void deleteBefore(String topicPrefix, long epochMillis) throws IOException {
    String folder = root + ObjectName.folderOf(topicPrefix) + "/";
    try {
      for (S3Object listed :
          client.listObjectsV2Paginator(list -> list.bucket(bucket).prefix(folder)).contents()) {
        Optional<ObjectName> name = ObjectName.parse(listed.key().substring(root.length()));
        if (name.isPresent() && name.get().writtenAt() < epochMillis) {
          delete(name.get());
        }
      }
    } catch (SdkException | UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static void call(Runnable request) throws IOException {
    try {
      request.run();
    } catch (SdkException | UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    client.close();
  }

  @Override
  public String toString() {
    return ("s3://" + bucket + "/" + root).replaceFirst("/$", "");
  }
}
