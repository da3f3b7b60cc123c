package io.lakeferry.source.column.mask;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The secret of {@code mask.key}. It is thread-safe. */
public final class MaskKey {
  private static final String HMAC = "HmacSHA256";

  /** No UTF-8 text has this byte, so the {@code hmac} mask of a text never gives a derived key. */
  private static final byte NOT_TEXT = (byte) 0xff;

  private final Mac prototype;

  public MaskKey(String secret) {
    this(secret.getBytes(StandardCharsets.UTF_8));
  }

  private MaskKey(byte[] secret) {
    try {
      prototype = Mac.getInstance(HMAC);
      prototype.init(new SecretKeySpec(secret, HMAC));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java has no " + HMAC, e);
    }
  }

  /** The 32 bytes of HMAC-SHA-256. */
  public byte[] sign(byte[] message) {
    try {
      return ((Mac) prototype.clone()).doFinal(message);
    } catch (CloneNotSupportedException e) {
      synchronized (prototype) {
        return prototype.doFinal(message);
      }
    }
  }

  long signToLong(byte[] message) {
    return ByteBuffer.wrap(sign(message)).getLong();
  }

  /** A key for one use, whose results say nothing of another's. */
  public MaskKey derive(String use) {
    byte[] name = use.getBytes(StandardCharsets.UTF_8);
    return new MaskKey(sign(ByteBuffer.allocate(name.length + 1).put(NOT_TEXT).put(name).array()));
  }
}
