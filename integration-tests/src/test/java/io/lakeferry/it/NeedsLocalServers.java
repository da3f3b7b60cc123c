package io.lakeferry.it;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/** For a test that touches a server's files, or has one server connect to another. */
@Retention(RetentionPolicy.RUNTIME)
@DisabledIfSystemProperty(
    named = "lakeferry.servers",
    matches = "docker",
    disabledReason = "A container has files and a loopback interface of its own")
public @interface NeedsLocalServers {}
