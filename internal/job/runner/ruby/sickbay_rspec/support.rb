# frozen_string_literal: true

module SickbayRSpec
  # Decides whether the hook can work on this RSpec. Where it cannot, RSpec runs as it would without sickbay.
  module Support
    OLDEST = [3, 6].freeze

    class << self
      # @param runner [RSpec::Core::Runner]
      # @return [String, nil] why there can be no session
      def obstacle_in(runner)
        version = RSpec::Core::Version::STRING
        too_old = (version.split('.').map(&:to_i) <=> OLDEST).negative?
        known = %i[configuration world options].all? { |name| runner.respond_to?(name) }
        "sickbay's hook does not work on RSpec #{version}" if too_old || !known
      end

      # No patch is applied if a method that one of them wraps has gone, since a teardown error might then be muted.
      #
      # @param groups [Array<RSpec::Core::ExampleGroup>] all that are to run
      # @param world [RSpec::Core::World]
      # @return [String, nil] why their examples cannot be followed
      def obstacle_to_examples(groups, world)
        Patches.for_examples.each do |patch, target|
          gone = missing_methods(patch, target)
          next if gone.empty?

          return "sickbay's hook does not work on this version of #{target}, which lacks #{gone.join(', ')}"
        end
        strangers = groups.flat_map(&:filtered_examples) - world.all_examples
        "sickbay's hook does not work with a runner that has examples of its own" if strangers.any?
      end

      private

      def missing_methods(patch, target)
        wrapped = patch.private_instance_methods(false)
        wrapped.reject { |name| target.method_defined?(name) || target.private_method_defined?(name) }
      end
    end
  end
end
