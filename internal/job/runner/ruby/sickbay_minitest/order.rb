# frozen_string_literal: true

module SickbayMinitest
  # Gives a trial its seed, its workers and its order. Only trials load this.
  class Order
    # Stands in for Minitest's pool of threads, or for the forked workers of Rails, and runs each test at once.
    class OneWorker
      def size
        1
      end

      def start; end

      # @param job [Array(Class, String, Minitest::CompositeReporter)]
      def <<(job)
        suite, name, reporter = job
        reporter.prerecord(suite, name)
        reporter.record(suite.new(name).run)
      end

      def shutdown; end
    end

    # @return [String, nil] the seed that Minitest is to be given
    def self.seed
      seed, as_typed = Sickbay.request['trial'].values_at('seed', 'asTyped')
      seed unless as_typed || seed.empty?
    end

    # @param catalog [Catalog]
    def initialize(catalog)
      @catalog = catalog
      @as_typed, workers = Sickbay.request['trial'].values_at('asTyped', 'workers')
      @by_rules = Sickbay.request['others'] == 'omit'
      Minitest.parallel_executor = OneWorker.new if workers == 1 && !@as_typed
    end

    # @return [Boolean] whether Minitest is not to shuffle
    def fixed?
      !@as_typed && (@by_rules || Order.seed.nil?)
    end

    # Runs suites in the order in which they were defined, and their tests by name, unless the rules give an order.
    # A suite takes the place of its first test.
    #
    # @param reporter [Minitest::CompositeReporter]
    # @param options [Hash{Symbol => Object}]
    def run(reporter, options)
      suites = Minitest::Runnable.runnables.to_h { |suite| [suite, sorted_methods(suite)] }
      suites.each { |suite, names| suite.define_singleton_method(:runnable_methods) { names.dup } }
      sorted_suites(suites).map { |suite| suite.public_send(Patches::NAMES.suite, reporter, options) }
    end

    private

    def sorted_suites(methods)
      methods.keys.sort_by.with_index { |suite, index| [position(suite, methods[suite].first), index] }
    end

    def sorted_methods(suite)
      suite.runnable_methods.sort_by { |name| [position(suite, name), name] }
    end

    def position(suite, name)
      (@by_rules && name && @catalog.rules.position(@catalog.test(suite, name))) || Float::INFINITY
    end
  end
end
