package io.lakeferry.source.mongodb.load;
import org.bson.RawBsonDocument;

import java.util.Base64;
import java.util.List;
/** A chunk's bound is the document {@code {_id: value}}, as the Base64 of its BSON. */
final class Bounds {
  private Bounds() {}

  static List<String> toText(RawBsonDocument key) {
    byte[] bson = new byte[key.getByteBuffer().remaining()];
    key.getByteBuffer().get(bson);
    return List.of(Base64.getEncoder().encodeToString(bson));
  }

  static RawBsonDocument fromText(List<String> bound) {
    return new RawBsonDocument(Base64.getDecoder().decode(bound.get(0)));
  }
}
