package io.jbtl.proxy;

final class Regions {
    Regions(Hub hub) {}
}
