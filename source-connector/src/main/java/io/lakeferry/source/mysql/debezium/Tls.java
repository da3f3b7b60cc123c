package io.lakeferry.source.mysql.debezium;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import io.lakeferry.source.mysql.MySqlSettings;
import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Locale;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.kafka.connect.errors.ConnectException;

/** Gives the binlog connection the TLS settings that queries have. */
final class Tls {
  private Tls() {}

  static void apply(MySqlSettings settings, BinaryLogClient client) {
    client.setSSLMode(SSLMode.valueOf(settings.sslMode().toUpperCase(Locale.ROOT)));
    if (client.getSSLMode() == SSLMode.DISABLED) {
      return;
    }
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys(settings.sslStores()), trust(settings), null);
      String host = settings.hostname().replaceAll("^\\[|]$", "");
      client.setSslSocketFactory(socket -> upgrade(context, socket, host));
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw new ConnectException(
          "Cannot read the key stores of database.ssl.*: " + e.getMessage(), e);
    }
  }

  private static SSLSocket upgrade(SSLContext context, Socket socket, String host)
      throws SocketException {
    try {
      return (SSLSocket)
          context.getSocketFactory().createSocket(socket, host, socket.getPort(), true);
    } catch (IOException e) {
      throw new SocketException(e.getMessage());
    }
  }

  private static KeyManager[] keys(Map<String, String> stores)
      throws GeneralSecurityException, IOException {
    String file = stores.get(MySqlSettings.SSL_KEYSTORE);
    if (file == null) {
      return new KeyManager[0];
    }
    char[] password = stores.getOrDefault(MySqlSettings.SSL_KEYSTORE_PASSWORD, "").toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(new File(file), password), password);
    return keys.getKeyManagers();
  }

  private static TrustManager[] trust(MySqlSettings settings)
      throws GeneralSecurityException, IOException {
    if (!settings.sslMode().startsWith("verify")) {
      return new TrustManager[] {new Unverified()};
    }
    String file = settings.sslStores().get(MySqlSettings.SSL_TRUSTSTORE);
    String password = settings.sslStores().get(MySqlSettings.SSL_TRUSTSTORE_PASSWORD);
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(
        file == null
            ? null
            : KeyStore.getInstance(
                new File(file), password == null ? null : password.toCharArray()));
    return trust.getTrustManagers();
  }

  /** The modes preferred and required encrypt, but by definition accept any certificate. */
  private static final class Unverified implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
