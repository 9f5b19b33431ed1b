# frozen_string_literal: true

module Sickbay
  # What a value held at one time, down to some depth. It calls no method of the project's, so it changes no outcome.
  class Copy
    DEPTH = 4
    # Of a collection with more items than this, only the number is compared.
    MOST_ITEMS = 500
    # Besides the project's own, these classes keep their contents in instance variables.
    HOLDERS = %w[Set OpenStruct].freeze
    OF_OBJECTS = %i[class frozen? instance_variables instance_variable_get instance_variable_set remove_instance_variable]
                 .to_h { |name| [name, Kernel.instance_method(name)] }.freeze
    IDENTITY = BasicObject.instance_method(:__id__)
    NAME = Module.instance_method(:name)

    class << self
      def ask(object, question, *arguments)
        OF_OBJECTS.fetch(question).bind_call(object, *arguments)
      end

      # @return [Hash{Symbol => Object}] an object's instance variables
      def variables_of(object)
        ask(object, :instance_variables).to_h { |name| [name, ask(object, :instance_variable_get, name)] }
      end
    end

    # @return [Object] the value itself
    attr_reader :value
    # @return [Object] something that is equal for values which hold the same, and nil for nil
    attr_reader :summary

    # @param value [Object]
    # @param classes [Hash{Module => true}] the project's
    def initialize(value, classes)
      @value = value
      @classes = classes
      @repairs = []
      @summary = summarize(value, DEPTH)
    end

    # Gives the value, and all that is in it, the contents that they had.
    #
    # @return [Object] the value
    def restore
      @repairs.each { |object, repair| repair.call unless Copy.ask(object, :frozen?) }
      value
    end

    private

    def summarize(value, depth)
      case value
      when nil, true, false, Integer, Symbol then value
      when Float then value.to_s
      when String then keep(value, String)
      when Array, Hash then depth.zero? ? [:deeper] : summarize_items(value, depth - 1)
      else summarize_object(value, depth)
      end
    end

    # @return [String, Array, Hash] a plain copy of a value of one of those classes, from which it can be repaired
    def keep(value, kind)
      replace = kind.instance_method(:replace)
      kept = replace.bind_call(kind.new, value)
      @repairs << [value, -> { replace.bind_call(value, kept) }]
      kept
    end

    def summarize_items(collection, depth)
      kept = keep(collection, collection.is_a?(Hash) ? Hash : Array)
      items = kept.is_a?(Hash) ? kept.flatten : kept
      kept.size > MOST_ITEMS ? [:many, kept.size] : [:items, *items.map { |item| summarize(item, depth) }]
    end

    def holder?(object)
      kind = Copy.ask(object, :class)
      @classes.key?(kind) || HOLDERS.include?(NAME.bind_call(kind))
    end

    def summarize_object(object, depth)
      return [:object, IDENTITY.bind_call(object)] unless depth.positive? && holder?(object)

      kept = Copy.variables_of(object)
      @repairs << [object, -> { repair_variables(object, kept) }]
      [IDENTITY.bind_call(Copy.ask(object, :class)), kept.transform_values { |value| summarize(value, depth - 1) }]
    end

    def repair_variables(object, kept)
      (Copy.variables_of(object).keys - kept.keys).each { |name| Copy.ask(object, :remove_instance_variable, name) }
      kept.each { |name, value| Copy.ask(object, :instance_variable_set, name, value) }
    end
  end
end
