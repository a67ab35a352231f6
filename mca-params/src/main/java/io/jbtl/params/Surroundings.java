package io.jbtl.params;

import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** What a process inherits: its environment and its system properties. */
record Surroundings(Map<String, String> environment, Map<String, String> properties) {
    Surroundings {
        // Sorted, so that two spellings of one name always settle the same way.
        environment = new TreeMap<>(environment);
        properties = new TreeMap<>(properties);
    }

    static Surroundings ofThisProcess() {
        Properties system = System.getProperties();
        Map<String, String> properties = new TreeMap<>();
        system.stringPropertyNames().forEach(name -> properties.put(name, system.getProperty(name, "")));
        return new Surroundings(System.getenv(), properties);
    }

    Path userDirectory() {
        return Path.of(environment.getOrDefault("HOME", properties.getOrDefault("user.home", "/")), ".jbtl");
    }

    Path siteDirectory() {
        return Path.of(environment.getOrDefault("JBTL_SYSCONFDIR", "/etc/jbtl"));
    }
}
