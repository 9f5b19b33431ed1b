# frozen_string_literal: true

module SickbayRSpec
  # Where the hook meets RSpec and its plugins. An example that no session planned is left alone.
  module Patches
    # Call once the specs have loaded their plugins.
    #
    # @return [Hash{Module => Module}] the target of each patch that examples need
    def self.for_examples
      targets = { Example => RSpec::Core::Example, Pending => RSpec::Core::Pending.singleton_class }
      persists = RSpec.configuration.example_status_persistence_file_path
      targets[Statuses] = RSpec::Core::ExampleStatusPersister if persists
      targets[Retry] = RSpec::Retry if defined?(RSpec::Retry)
      targets[JUnit] = RSpecJUnitFormatter if defined?(RSpecJUnitFormatter)
      targets
    end

    def self.apply_to_examples
      for_examples.each { |patch, target| target.prepend(patch) }
    end

    # Starts a session, unless it is an example that runs RSpec.
    module Runner
      def run(*)
        return Session.current.nested { super } if Session.current
        return super if Sickbay::Environment.inside_test?

        obstacle = Support.obstacle_in(self)
        return Session.new(self).run { super } unless obstacle

        Sickbay::Events.step_aside('rspec', obstacle)
        super
      end

      def run_specs(groups)
        session = Session.current
        session&.runner.equal?(self) ? session.run_specs(groups) { super } : super
      end
    end

    # Tells an example's trial where it called `skip` or `pending`.
    module Pending
      def mark_pending!(example, *)
        example.sickbay_trial&.called_off(caller_locations) if example.respond_to?(:sickbay_trial)
        super
      end
    end

    # Hears of files that did not load, and of failed after(:context) and suite hooks.
    module Reporter
      def notify_non_example_exception(exception, context)
        session = Session.current
        session.events.error(context.lines.first.strip, exception) if session&.reports_to?(self)
        super
      end
    end

    # Tells an example's trial of each phase.
    module Example
      # @return [Trial, nil]
      attr_accessor :sickbay_trial

      def set_exception(exception) # rubocop:disable Naming/AccessorMethodName
        sickbay_trial&.blame&.note(exception)
        super
      end

      # RSpec calls this for each example of a group whose before(:context) hook skips.
      def skip_with_exception(_reporter, exception)
        sickbay_trial&.called_off(exception.backtrace_locations)
        super
      end

      private

      def start(reporter)
        sickbay_trial&.start
        super
      end

      def with_around_example_hooks(&example)
        return super unless sickbay_trial

        sickbay_trial.blame.enter(:around)
        super { sickbay_trial.attempt(&example) }
      end

      def run_after_example
        sickbay_trial&.blame&.enter(:teardown)
        super
        sickbay_trial&.blame&.enter(:unwinding) # until the attempt returns, as it all but always does
      end

      def verify_mocks
        sickbay_trial&.blame&.enter(:own)
        super
        sickbay_trial&.blame&.enter(:teardown)
      end

      def finish(reporter)
        sickbay_trial ? sickbay_trial.finish { super } : super
      end
    end

    # Has --only-failures find an example whose failure was muted or held, and still find one that was left out.
    module Statuses
      private

      def statuses_from_this_run
        super.zip(@examples).map do |row, example|
          status = example.sickbay_trial&.status_to_persist
          status ? row.merge(status: status) : row
        end
      end
    end

    # Has rspec-retry run a muted example once, whatever its metadata or the environment say.
    module Retry
      def retry_count
        current_example.sickbay_trial&.once? ? 1 : super
      end
    end

    # rspec_junit_formatter drops a pending example's message, without which a muted failure reads as a plain skip.
    module JUnit
      private

      def xml_dump_pending(notification)
        example = notification.example
        return super unless example.sickbay_trial&.muted

        message = escape(example.execution_result.pending_message)
        xml_dump_example(notification) { output << %(<skipped message="#{message}"/>) }
      end
    end
  end
end
