# frozen_string_literal: true

module SickbayMinitest
  # Gives a trial its seed, its workers, its order and its rounds. Only trials load this.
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
    # @param events [Sickbay::Events]
    def initialize(catalog, events)
      @catalog = catalog
      @as_typed, workers = Sickbay.request['trial'].values_at('asTyped', 'workers')
      @by_rules = Sickbay.request['others'] == 'omit'
      Minitest.parallel_executor = OneWorker.new if workers == 1 && !@as_typed
      @conductor = Sickbay::Conductor.new(events, serial: serial?)
    end

    # Yields for each round of a test.
    #
    # @param test [Test]
    def run_rounds(test, &run)
      @conductor.rounds.times { |round| @conductor.around(test, round, &run) }
    end

    # @return [Boolean] whether Minitest is not to shuffle
    def fixed?
      !@as_typed && (@by_rules || Order.seed.nil?)
    end

    # Runs suites in the order in which they were defined, and their tests by name, unless the rules give an order.
    # A suite is then entered anew wherever that order comes back to it.
    #
    # @param reporter [Minitest::CompositeReporter]
    # @param options [Hash{Symbol => Object}]
    def run(reporter, options)
      passes.map do |suite, names|
        suite.define_singleton_method(:runnable_methods) { names.dup }
        suite.public_send(Patches::NAMES.suite, reporter, options)
      end
    end

    private

    # Rails gives its suites to its own executor only once that has started.
    def serial?
      executor = Minitest.parallel_executor
      return true if executor.is_a?(OneWorker)

      is_minitests = executor.nil? || executor.instance_of?(Minitest::Parallel::Executor)
      is_minitests && Minitest::Runnable.runnables.none?(Minitest::Parallel::Test::ClassMethods)
    end

    # @return [Array<Array(Class, Array<String>)>] each suite to enter, in order, with the names of its methods to run then
    def passes
      usual = Minitest::Runnable.runnables.map { |suite| [suite, suite.runnable_methods.sort] }
      return usual unless @by_rules

      ruled = ruled_passes(usual.flat_map { |suite, names| [suite].product(names) })
      # The session must hear of the other suites too, to know that tests were left out.
      ruled + usual.reject { |suite, _| ruled.assoc(suite) }
    end

    def ruled_passes(methods)
      tests = methods.map { |suite, name| @catalog.test(suite, name) }
      wanted = tests.reject { |test| test.action == 'omit' }.sort_by { |test| @catalog.rules.position(test) }
      wanted.chunk(&:suite).map { |suite, own| [suite, own.map(&:method_name)] }
    end
  end
end
