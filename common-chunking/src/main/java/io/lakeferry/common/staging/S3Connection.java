package io.lakeferry.common.staging;

import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** How to reach S3, or a store that speaks its protocol. What is empty is left to the AWS SDK. */
public record S3Connection(
    Optional<URI> endpoint,
    Optional<String> region,
    boolean pathStyle,
    Optional<AwsCredentials> keys,
    Duration silenceLimit) {
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(5);

  /** Whether this is an http:// or https:// URL without a login. */
  public static boolean isEndpoint(String text) {
    try {
      URI url = new URI(text);
      return text.matches("https?://.+") && url.getHost() != null && url.getUserInfo() == null;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  public S3Client open() {
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(
                UrlConnectionHttpClient.builder()
                    .connectionTimeout(CONNECT_LIMIT)
                    .socketTimeout(silenceLimit))
            .forcePathStyle(pathStyle)
            // Many stores refuse the SDK's trailing checksums.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false));
    region.map(Region::of).ifPresent(builder::region);
    endpoint.ifPresent(builder::endpointOverride);
    keys.map(StaticCredentialsProvider::create).ifPresent(builder::credentialsProvider);
    return builder.build();
  }
}
