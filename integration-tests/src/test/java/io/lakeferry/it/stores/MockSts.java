package io.lakeferry.it.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import io.lakeferry.it.SharedS3;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/** Trades one web identity for the keys of the shared S3 server. */
final class MockSts extends LoopbackService {
  static final String ROLE = "arn:aws:iam::123456789012:role/lakeferry";

  /** The session token is empty, because SeaweedFS refuses one that it did not issue. */
  private static final String GRANT =
      """
      <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult>
        <Credentials>
          <AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey>
          <SessionToken></SessionToken><Expiration>%s</Expiration>
        </Credentials>
      </AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""";

  final String token = UUID.randomUUID().toString();
  final AtomicInteger logins = new AtomicInteger();

  MockSts() {
    super("text/xml");
  }

  @Override
  Reply answer(HttpExchange request, String body) {
    List<String> expected =
        List.of("Action=AssumeRoleWithWebIdentity", "RoleArn=" + ROLE, "WebIdentityToken=" + token);
    if (!List.of(URLDecoder.decode(body, UTF_8).split("&")).containsAll(expected)) {
      return new Reply(
          403, "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>");
    }
    logins.incrementAndGet();
    return new Reply(
        200,
        GRANT.formatted(
            SharedS3.server().accessKey(),
            SharedS3.server().secretKey(),
            Instant.now().plus(Duration.ofHours(1))));
  }
}
