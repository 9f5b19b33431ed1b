# frozen_string_literal: true

module SickbayMinitest
  # Where the hook meets Minitest. A run, or a test, that is not a session's is left alone.
  module Patches
    # Minitest 6 renamed the methods that run all suites, one suite, and one test.
    Names = Struct.new(:all, :suite, :test)
    NAMES = if Minitest.respond_to?(:run_all_suites)
              Names.new(:run_all_suites, :run_suite, :run)
            else
              Names.new(:__run, :run, :run_one_method)
            end

    class << self
      # Starts a session when Minitest runs.
      def await_run
        wrap(Minitest.singleton_class, :run) { |original, args = []| Session.around(args) { |all| original.call(all) } }
        await_plugins
        Reports.spare_junit_folder if Sickbay.request['aside']
        at_exit { Session.note_failed_load($!) } # rubocop:disable Style/SpecialGlobalVars
      end

      # Call before any worker is forked.
      def follow_runs
        return if @following

        @following = true
        follow_all_suites
        follow_each_suite
        follow_dispatch(Minitest::Runnable.singleton_class)
        follow_dispatch(Minitest::Parallel::Test::ClassMethods)
        follow_tests
        Thread.prepend(Blame::Interruptible) if Sickbay.request['rules'].any?
      end

      # Puts a block in the place of a module's own method. The block gets the original, bound, and then the arguments.
      # Plugins wrap these methods by aliases, which would loop for ever around a prepended module.
      #
      # @param owner [Module]
      # @param name [Symbol]
      def wrap(owner, name, &wrapper)
        original = owner.instance_method(name)
        original = original.super_method until original.owner == owner
        owner.remove_method(name)
        owner.define_method(name) { |*args, &block| wrapper.call(original.bind(self), *args, &block) }
      end

      private

      # The tests are known only once the plugins have started, as one of those may load them.
      def await_plugins
        wrap(Minitest.singleton_class, :init_plugins) do |original, options|
          reporter = Minitest.reporter
          original.call(options).tap { Session.current&.prepare(reporter, options) }
        end
      end

      def follow_all_suites
        wrap(Minitest.singleton_class, NAMES.all) do |original, reporter, options|
          session = Session.of(reporter)
          session ? session.run_suites { original.call(reporter, options) } : original.call(reporter, options)
        end
      end

      def follow_each_suite
        wrap(Minitest::Runnable.singleton_class, NAMES.suite) do |original, reporter, options = {}|
          session = Session.of(reporter)
          original.call(reporter, options) if session.nil? || session.enter?(original.receiver)
        end
      end

      def follow_dispatch(owner)
        wrap(owner, NAMES.test) do |original, suite, name, reporter|
          session = Session.of(reporter)
          session ? session.dispatch(suite, name) { original.call(suite, name, reporter) } : original.call(suite, name, reporter)
        end
      end

      def follow_tests
        wrap(Minitest::Test, :run) do |original, *args|
          attempts = Session.current&.attempts
          attempts ? attempts.make(original.receiver) { original.call(*args) } : original.call(*args)
        end
        wrap(Minitest::Test, :capture_exceptions) do |original, &step|
          original.call(&step).tap { Blame.of(original.receiver)&.end_step }
        end
      end
    end
  end
end
