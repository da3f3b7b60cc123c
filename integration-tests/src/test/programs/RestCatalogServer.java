import java.net.InetSocketAddress;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/**
 * Serves Iceberg's reference REST catalog on a loopback port. Its state is a SQLite file in the
 * working folder, so it survives a restart.
 */
public final class RestCatalogServer {
  public static void main(String[] arguments) throws Exception {
    Catalog catalog =
        CatalogUtil.buildIcebergCatalog(
            "rest",
            Map.of(
                "type", "jdbc",
                "uri", "jdbc:sqlite:catalog.db",
                "clients", "1",
                "jdbc.schema-version", "V1",
                "warehouse", arguments[1]),
            new Configuration());
    ServletContextHandler handler = new ServletContextHandler();
    handler.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
    Server server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
    server.setHandler(handler);
    server.start();
    server.join();
  }
}
