# frozen_string_literal: true

module SickbayRSpec
  # Where the hook meets RSpec and its plugins. An example that no session planned is left alone.
  module Patches
    # Prepends a patch, and refuses if a method that it wraps has gone: a teardown error might then be muted.
    #
    # @param patch [Module]
    # @param target [Class]
    def self.apply(patch, target)
      wrapped = patch.private_instance_methods(false)
      gone = wrapped.reject { |name| target.method_defined?(name) || target.private_method_defined?(name) }
      raise "sickbay's hook does not work on this version of #{target}, which lacks #{gone.join(', ')}" if gone.any?

      target.prepend(patch)
    end

    # Call once the specs have loaded their plugins.
    def self.apply_to_examples
      apply(Example, RSpec::Core::Example)
      apply(Statuses, RSpec::Core::ExampleStatusPersister) if RSpec.configuration.example_status_persistence_file_path
      apply(Retry, RSpec::Retry) if defined?(RSpec::Retry)
      apply(JUnit, RSpecJUnitFormatter) if defined?(RSpecJUnitFormatter)
    end

    # Starts a session, unless it is an example that runs RSpec.
    module Runner
      def run(*)
        Session.current ? super : Session.new(self).run { super }
      end

      def run_specs(groups)
        session = Session.current
        session&.runner.equal?(self) ? session.run_specs(groups) { super } : super
      end
    end

    # Hears of files that did not load, and of failed after(:context) and suite hooks.
    module Reporter
      def notify_non_example_exception(exception, context)
        session = Session.current
        session.events.error(context.lines.first.strip, exception) if equal?(session&.configuration&.reporter)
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

      private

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

    # Has --only-failures find an example whose failure was muted or held.
    module Statuses
      private

      def statuses_from_this_run
        super.zip(@examples).map { |row, example| example.sickbay_trial&.muted ? row.merge(status: 'failed') : row }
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
