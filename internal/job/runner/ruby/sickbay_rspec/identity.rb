# frozen_string_literal: true

module SickbayRSpec
  # An example as sickbay names it. It must agree with internal/report/rspecjson, which reads RSpec's JSON.
  #
  # It is taken before the example runs, so a one-liner is named by its groups alone: the description
  # that RSpec makes up for it later depends on the values that it saw, and on how far it got.
  Identity = Struct.new(:scope, :path, :ordinal, :line, :tags) do
    include Sickbay::Named

    alias_method :source_file, :scope

    class << self
      # @param examples [Array<RSpec::Core::Example>] all that were loaded, so that no filter shifts an ordinal
      # @param directory [String] where RSpec started
      # @return [Hash{RSpec::Core::Example => Identity}]
      def index(examples, directory)
        files = examples.group_by { |example| example.metadata[:rerun_file_path] }
        files.each_with_object({}) do |(file, siblings), index|
          index.update(in_file(siblings, Sickbay.relative(file, directory)))
        end
      end

      private

      def in_file(examples, scope)
        index = examples.to_h { |example| [example, of(example, scope)] }
        by_name = examples.group_by { |example| Sickbay::Named.lasting(index[example].path) }
        by_name.each_value { |namesakes| number(namesakes, index) }
        index
      end

      def of(example, scope)
        metadata = example.metadata
        # A shared example's line may be in another file.
        line = metadata[:file_path] == metadata[:rerun_file_path] ? metadata[:line_number] : 0
        new(scope, path(example), 0, line, Tags.of(metadata))
      end

      def path(example)
        full = Sickbay::Json.utf8(example.full_description)
        own = Sickbay::Json.utf8(example.description)
        groups = full.delete_suffix(" #{own}")
        return [groups, own] unless groups == full || groups.empty? || own.empty?

        [full.strip.empty? ? own : full.strip]
      end

      def number(namesakes, index)
        return if namesakes.one?

        in_source_order = namesakes.sort_by { |example| example.metadata[:scoped_id].split(':').map(&:to_i) }
        in_source_order.each_with_index { |example, ordinal| index[example].ordinal = ordinal }
      end
    end
  end
end
